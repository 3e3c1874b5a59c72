// Opens each library that is named, calls it, and closes it, so that all have the same address.
// With NAME defined, this is such a library.
#include <dlfcn.h>
#include <unistd.h>

#ifdef NAME
int NAME(void) { return getppid() + 1; }
int run(void) { return NAME() + 1; }
#else
int main(int argc, char** argv) {
  for (int i = 1; i < argc; ++i) {
    void* library = dlopen(argv[i], RTLD_NOW);
    ((int (*)(void))dlsym(library, "run"))();
    dlclose(library);
  }
  return 0;
}
#endif
