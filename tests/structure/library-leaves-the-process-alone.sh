# Exiting, forking, printing, signals and the environment belong to the program that calls the library.
forbidden=(
    exit _exit _Exit quick_exit abort
    fork vfork system popen
    getenv secure_getenv setenv putenv environ chdir umask signal sigaction
    stdout stderr printf vprintf __printf_chk __vprintf_chk puts putchar perror err errx warn warnx error
)
nm --undefined-only --print-file-name "$BUILD/libveld_internal.a" >imports
has ' U ' cat imports
lacks " U ($(IFS='|' && echo "${forbidden[*]}"))\$" cat imports
