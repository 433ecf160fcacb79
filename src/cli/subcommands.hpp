// Each subcommand has a file of its name, a line here, and a line in main().
#pragma once

#include "cli/command.hpp"

namespace clslice::cli {

void add_complete(Command& root);
void add_control(Command& root);  ///< pause, resume and set
void add_doctor(Command& root);
void add_enable(Command& root);  ///< enable, disable and env
void add_explain(Command& root);
void add_log(Command& root);
void add_profile(Command& root);
void add_qualify(Command& root);
void add_run(Command& root);
void add_top(Command& root);
void add_tune(Command& root);

}  // namespace clslice::cli
