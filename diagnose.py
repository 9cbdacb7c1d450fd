from fd.cli.diagnose import main

if __name__ == "__main__":
    main()
