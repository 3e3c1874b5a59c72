# Passes folded stacks on, and adds how many of a thousand samples had a whole stack.
{ print; all += $NF }
!/\[incomplete\]/ { whole += $NF }
END { print "samples", all; print "whole per mille", int(1000 * whole / all) }
