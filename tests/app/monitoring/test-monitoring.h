#pragma once

void test_add_doctor_tests (void);
