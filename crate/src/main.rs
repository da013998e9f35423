fn main() -> std::process::ExitCode {
    shaderlens::cli::main()
}
