#include "cli/subcommands.hpp"

// NOLINTNEXTLINE(bugprone-exception-escape): run_command_line catches what the lambda throws.
int main(int argc, char** argv) {
  using namespace clslice::cli;
  return run_command_line(argc, argv, [](Command& root) {
    // In the order of the help.
    add_run(root);
    add_enable(root);
    add_top(root);
    add_control(root);
    add_log(root);
    add_explain(root);
    add_doctor(root);
    add_tune(root);
    add_qualify(root);
    add_profile(root);
    root.add_help();
    add_complete(root);
  });
}
