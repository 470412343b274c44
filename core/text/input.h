#pragma once

// The path by which programs written for version 1.0 know this header.
#include "core/corpus/input.h"
