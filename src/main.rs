fn main() -> std::process::ExitCode {
    locmend::main()
}
