extern "C" {
    fn triple(value: i32) -> i32;
}

fn main() {
    let result = unsafe { triple(14) };
    println!("{result}");
    assert_eq!(result, 42, "the kernel did not run");
}
