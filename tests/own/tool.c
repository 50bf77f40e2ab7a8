// Does what its arguments say, and like many programs shrugs off a file that it cannot open.
#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

static void copy(FILE* in, FILE* out) {
    for (int c; in && out && (c = getc(in)) != EOF;) {
        putc(c, out);
    }
}

static void show(const char* path) { copy(fopen(path, "r"), stdout); }

static void list(const char* path) {
    DIR* folder = opendir(path);
    for (const struct dirent* each = folder ? readdir(folder) : NULL; each;
         each = readdir(folder)) {
        printf("[%s]", each->d_name);
    }
}

// Gives how many of the words after the first it used.
static int obey(char** words) {
    const char* word = words[0];
#define IS(name) (strcmp(word, name) == 0)
    if (IS("-i")) {
        return show(words[1]), 1;
    }
    if (IS("put") || IS("cp")) {
        FILE* in = IS("cp") ? fopen(words[1], "r") : fmemopen(words[1], strlen(words[1]), "r");
        return copy(in, fopen(words[2], "w")), 2;
    }
    if (IS("rm") || IS("mkdir")) {
        return IS("rm") ? remove(words[1]) : mkdir(words[1], 0777), 1;
    }
    if (IS("env")) {
        return printf("[%s]", getenv(words[1])), 1;
    }
    if (IS("say")) {
        return fprintf(stderr, "%s\n", words[1]), 1;
    }
    if (IS("ls")) {
        return list(words[1]), 1;
    }
    if (IS("exit")) {
        exit((int)strtol(words[1], NULL, 10));
    } else if (strncmp(word, "--in=", 5) == 0 || strncmp(word, "--odd", 5) == 0) {
        show(word + 5);
    } else if (strncmp(word, "-i", 2) == 0) {
        show(word + 2);
    } else if (IS("config")) {
        show("etc/settings.ini");
    } else if (IS("cat")) {
        copy(stdin, stdout);
    } else if (IS("crash")) {
        *(volatile int*)8 = fflush(stdout); // NOLINT(performance-no-int-to-ptr)
    } else if (IS("temp") && !fopen("t.tmp", "r") && fopen("t.tmp", "w")) {
        remove("t.tmp");
    } else {
        printf("[%s]", word);
    }
    return 0;
}

int main(int argc, char** argv) {
    for (int i = 1; i < argc; i++) {
        if (strcmp(argv[i], "name") == 0) {
            printf("[%s]", argv[0]);
        } else {
            i += obey(argv + i);
        }
    }
    return 0;
}
