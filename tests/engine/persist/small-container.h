#pragma once

#define CONTAINER_BYTES 200000000
