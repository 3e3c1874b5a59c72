// Calls `checked` with 0 to 3, and catches the panic of the call with 2.
#[no_mangle]
#[inline(never)]
pub fn checked(n: i64) -> i64 {
    assert!(n != 2);
    unsafe { std::ptr::read_volatile(&n) }
}

fn main() {
    let caught = (0..4).filter(|&n| std::panic::catch_unwind(|| checked(n)).is_err());
    println!("survived {}", caught.count());
}
