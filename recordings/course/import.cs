// What import.rec holds: all that sqlite3 does to files.

file:* {}
