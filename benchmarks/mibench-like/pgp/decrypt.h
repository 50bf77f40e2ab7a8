// An encrypted message: a session key under RSA, and then the data under IDEA.
#ifndef DECRYPT_H
#define DECRYPT_H

void decrypt_file(const char* from, const char* to, const char* passphrase);

#endif
