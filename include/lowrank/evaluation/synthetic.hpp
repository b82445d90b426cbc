// Seeded problems whose answers are known, for tests, examples and benchmarks.
#pragma once

#include <lowrank/evaluation/synthetic/faces.hpp>
#include <lowrank/evaluation/synthetic/planted.hpp>
#include <lowrank/evaluation/synthetic/scene.hpp>
#include <lowrank/evaluation/synthetic/subspaces.hpp>
