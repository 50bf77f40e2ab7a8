// A signed message: a signature packet, and then the text as a literal packet.
#ifndef SIGNATURE_H
#define SIGNATURE_H

void sign_file(const char* from, const char* to, const char* user, const char* passphrase);
// Writes the text only if the signature is good.
void verify_file(const char* from, const char* to);

#endif
