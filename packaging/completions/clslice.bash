# Completion of clslice for bash. The command itself knows the candidates, so this holds no list of flags.
# shellcheck shell=bash

_clslice() {
  local kind first word typed=${COMP_WORDS[COMP_CWORD]} program=${COMP_WORDS[0]/#\~\//$HOME/}
  COMPREPLY=()
  {
    read -r kind first
    while IFS=$'\t' read -r word _; do
      printf -v word %q "$word"
      COMPREPLY+=("$word")
    done
  } < <("$program" complete -- "${COMP_WORDS[@]:1:COMP_CWORD}" 2>/dev/null)

  case $kind in
    files) compopt -o default ;;
    folders) compopt -o dirnames ;;
    command)
      if declare -F _command_offset >/dev/null; then # It comes with the bash-completion package.
        _command_offset $((first + 1))
      else
        compopt -o default
        ((first + 1 != COMP_CWORD)) || mapfile -t COMPREPLY < <(compgen -c -- "$typed")
      fi
      ;;
  esac
}

complete -F _clslice clslice
