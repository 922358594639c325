use std::{env, process::Command};

fn main() {
    println!("cargo:rerun-if-changed=src/triple.cu");
    println!("cargo:rerun-if-env-changed=CUDA_COMPUTE_CAP");
    let sm = env::var("CUDA_COMPUTE_CAP").expect("set CUDA_COMPUTE_CAP to one SM, such as 86");
    let out = env::var("OUT_DIR").unwrap();
    let status = Command::new("nvcc")
        .arg(format!("-gencode=arch=compute_{sm},code=sm_{sm}"))
        .args(["--lib", "-Xcompiler=-fPIC", "src/triple.cu", "-o", &format!("{out}/libtriple.a")])
        .status()
        .expect("nvcc is not on PATH");
    assert!(status.success(), "nvcc failed");
    println!("cargo:rustc-link-search={out}");
    println!("cargo:rustc-link-search=/usr/local/cuda/lib64");
    for library in ["static=triple", "static=cudart_static", "stdc++"] {
        println!("cargo:rustc-link-lib={library}");
    }
}
