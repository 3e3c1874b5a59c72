// A trait's method on a generic type, whose mangled name holds `$` before a digit.
pub trait Price {
    fn price(&self) -> u32;
}

pub struct Crate<T>(T);

impl Price for Crate<u32> {
    #[inline(never)]
    fn price(&self) -> u32 {
        self.0
    }
}

#[inline(never)]
fn checkout() -> u32 {
    Crate(3u32).price()
}

fn main() {
    assert_eq!(checkout(), 3);
}
