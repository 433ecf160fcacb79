// Since glibc 2.34, a program's start-up code leaves its constructors to __libc_start_main. An older glibc runs only
// the function that it is handed. The link sends the call here, with --wrap.

namespace clslice {

using Main = int (*)(int, char**, char**);
using Constructor = void (*)(int, char**, char**);
using Destructor = void (*)();

extern const Constructor first_constructor[] __asm__("__init_array_start") __attribute__((visibility("hidden")));
extern const Constructor constructors_end[] __asm__("__init_array_end") __attribute__((visibility("hidden")));

int start_in_glibc(Main main, int count, char** arguments, Constructor construct, Destructor destroy,
                   Destructor leave_loader, void* stack_end) __asm__("__real___libc_start_main");
int start_program(Main main, int count, char** arguments, Constructor construct, Destructor destroy,
                  Destructor leave_loader, void* stack_end) __asm__("__wrap___libc_start_main");

int start_program(Main main, int count, char** arguments, Constructor /*construct*/, Destructor destroy,
                  Destructor leave_loader, void* stack_end) {
  const Constructor construct_all = [](int its_count, char** its_arguments, char** environment) {
    for (const Constructor* next = first_constructor; next != constructors_end; ++next) {
      (*next)(its_count, its_arguments, environment);
    }
  };
  return start_in_glibc(main, count, arguments, construct_all, destroy, leave_loader, stack_end);
}

}  // namespace clslice
