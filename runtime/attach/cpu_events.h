#pragma once
#include "system/kernel/cpu_events.h"
