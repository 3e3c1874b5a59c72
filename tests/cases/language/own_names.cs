// A script's own names come before those of the builtins and of stdlib/.

// case: functions
fn table(@m) { return len(@m); }
fn row($a, $b) { return $a + $b; }
fn heading($text) { return 3; }
fn lose($a, $b) { return 4; }
fn fire($a) { return 5; }
fn event($a) { return 6; }
macro size(x) { 7 }
fn duration($ns) { return 8; }
fn percent($a, $b) { return 9; }
begin { @m[0] = 0; print((table(@m), row(1, 1), heading("a"), lose(0, 0), fire(0), event(0), size(0), duration(0), percent(0, 0))); }
// expect: (1, 2, 3, 4, 5, 6, 7, 8, 9)

// case: constants_variables_and_maps
#define table 1
const row = 2;
option size = 3;
enum { bar = 4, lose, fire, event }
begin {
  $fire = 8; @event = 9; $r = (event = 10, fire = 11);
  print((table, row, size, (int64)bar, (int64)lose, (int64)fire, (int64)event, $fire, @event, $r.event, $r.fire));
}
// expect: (1, 2, 3, 4, 5, 6, 7, 8, 9, 10, 11)

// case: names_from_c
typedef enum { size = 1, percent } heading;
typedef struct { int a, b; } row;
struct event { char fire[3]; };
begin { print(((int64)size, (int64)percent, sizeof(heading), sizeof(row), sizeof(struct event))); }
// expect: (1, 2, 4, 8, 3)

// case: the_library_keeps_its_own
fn abs($n) { return 0; }
const __HASHES = "x";
begin { print((duration(2s), bar(50, 4))); }
// expect: (2.000 s, ##)
