#pragma once

#include "fibra/base/child_process.hpp"
