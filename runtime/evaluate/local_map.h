#pragma once
#include "runtime/maps/local_map.h"
