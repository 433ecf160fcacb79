# Fails unless the first cpp block of the Markdown file PAGE is the file EXAMPLE.
file(READ "${PAGE}" page)
file(READ "${EXAMPLE}" example)
string(FIND "${page}" "```cpp\n" first_block)
string(FIND "${page}" "```cpp\n${example}```" listing)
if(listing EQUAL -1 OR NOT listing EQUAL first_block)
  message(FATAL_ERROR "The first cpp block of ${PAGE} differs from ${EXAMPLE}")
endif()
