# Calls getppid 100 times: 60 in `price`, 39 in `receipt`, and once under 70 calls of `descend`.
import os


def price(times):
    for _ in range(times):
        os.getppid()


def a_function_whose_name_is_far_too_long_for_the_box_that_it_gets_in_any_window():
    for _ in range(10):
        os.getppid()


def receipt():
    for _ in range(29):
        os.getppid()
    a_function_whose_name_is_far_too_long_for_the_box_that_it_gets_in_any_window()


def descend(depth):
    descend(depth - 1) if depth > 0 else os.getppid()


price(60)
receipt()
descend(70)
