// What people who know FFmpeg type, and what to type here instead.
#pragma once

// For an option that we lack, named without its dashes: advice, or NULL.
const char *habit_of_option(const char *name);

// For a flag of ours that takes a value in FFmpeg, and the argument that follows: advice, or NULL.
const char *habit_of_value(const char *flag, const char *next);
