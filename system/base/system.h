// Going away: include the header for the job instead.
#pragma once

#include "system/base/child_process.h"
#include "system/base/files.h"
#include "system/base/loadable_modules.h"
#include "system/base/text.h"
#include "system/kernel/machine.h"
