// bin/corescope of the portable archive. It is linked statically, and starts the real program
// through the archive's own dynamic loader, so that neither needs a library or a shell of the
// system's.
//
// The loader is told about the archive's libraries by an argument. LD_LIBRARY_PATH would also reach
// the commands of -c and system(), and they would then load a C library that is not theirs.
#define _GNU_SOURCE
#include <err.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

int main(int count, char** words) {
  char* prefix = realpath("/proc/self/exe", NULL);
  if (prefix == NULL) errx(1, "cannot find this program's own file; mount /proc");
  *strrchr(prefix, '/') = '\0';

  // A process is named after the file that it executes, so the loader's file is called corescope.
  char* loader = NULL;
  char* program = NULL;
  if (asprintf(&loader, "%s/../libexec/corescope", prefix) < 0 ||
      asprintf(&program, "%s/../lib/corescope/program", prefix) < 0) {
    err(1, NULL);
  }
  // The loader replaces $ORIGIN with the program's folder, even if that has a colon in its name.
  char* start[] = {loader, "--library-path", "$ORIGIN/libraries", "--argv0", words[0], program};
  char* arguments[sizeof start / sizeof *start + count];
  memcpy(mempcpy(arguments, start, sizeof start), words + 1, count * sizeof *words);
  execv(loader, arguments);
  err(1, "cannot start %s; keep the archive's folders together", loader);
}
