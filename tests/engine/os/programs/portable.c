// What an ordinary benchmark asks of its C library.
#include <errno.h>
#include <math.h>
#include <setjmp.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static jmp_buf escape;

static int ascending(const void* a, const void* b) { return *(const int*)a - *(const int*)b; }

static void last_words(void) { fputs("goodbye\n", stderr); }

static void use_files(void) {
    char line[64];
    FILE* in = fopen("input.txt", "r");
    FILE* out = fopen("./output.txt", "w+");
    while (fgets(line, sizeof line, in)) {
        fprintf(out, "%ld %s", ftell(in), line);
    }
    fseek(out, -4, SEEK_END);
    fputs("XY", out);
    fseek(out, 20, SEEK_END);
    fputs("after a hole", out);
    fseek(out, 0, SEEK_SET);
    printf("%s", fgets(line, sizeof line, out));
    printf("%d %d\n", fputc('x', in), fclose(out));

    out = fopen("log.txt", "a");
    fputs("appended\n", out);
    fclose(out);
    fclose(fopen("empty.txt", "w"));
    fclose(fopen("scratch.txt", "w"));
    printf("%d ", remove("scratch.txt"));
    const int missing = fopen("scratch.txt", "r") == NULL;
    printf("%d %d\n", missing, errno);
}

static void use_memory(void) {
    int* numbers = NULL;
    int count = 0;
    for (int size = 16; size <= 1 << 19; size *= 8) {
        int* larger = realloc(numbers, size * sizeof *numbers);
        if (!larger) {
            abort();
        }
        numbers = larger;
        for (; count < size; count += 5) {
            numbers[count] = count * 7919 % 1009;
        }
    }
    printf("%d %d\n", numbers[5], numbers[65535]);
    free(numbers);
    numbers = calloc(1 << 19, sizeof *numbers);
    for (int i = 0; i < 500; i++) {
        numbers[i] += i * 7919 % 1009;
    }
    qsort(numbers, 500, sizeof *numbers, ascending);
    printf("%d %d %d\n", numbers[1], numbers[499], numbers[65535]);
    free(numbers);
}

int main(int argc, char** argv) {
    atexit(last_words);
    for (int i = 1; i < argc; i++) {
        printf("[%s]\n", argv[i]);
    }
    for (int c = getchar(); c != EOF; c = getchar()) {
        putchar(c + 1);
    }
    use_files();
    use_memory();
    printf("%.12f %lld\n", sin(argc) * exp(argc), 0x123456789abcdefLL / (argc + 6));
    if (setjmp(escape) == 0) {
        longjmp(escape, 1);
    }
    return 7;
}
