//! Tells the build script of `compiler` where the portable built-ins lie.

fn main() {
    println!("cargo::rerun-if-changed=build.rs");
    let folder =
        std::path::absolute("src/library/portable").expect("it runs in the crate's folder");
    println!("cargo::metadata=portable={}", folder.display());
}
