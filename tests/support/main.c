/* The linker takes this from the archive only for a program that has no main. */
#include "support/support.h"

int main(void) { return RunTests(); }
