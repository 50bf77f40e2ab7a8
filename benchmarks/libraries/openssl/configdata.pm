# The settings that OpenSSL's header templates read. Its own Configure would write this file, but
# has no bare-metal ARM target and needs the whole source tree.
package configdata;
use strict;
use warnings;
use Exporter 'import';
our @EXPORT = qw(%config %target %disabled %withargs %unified_info);

open my $file, '<', 'VERSION.dat' or die "VERSION.dat: $!";
my %release = map { /^(\w+)="?([^"\r\n]*)/ } <$file>;
my $version = join '.', @release{qw(MAJOR MINOR PATCH)};
my $api     = $release{MAJOR} * 10000 + $release{MINOR} * 100;

our %config = (
    target        => 'arm-none-eabi',
    builddir      => '.',
    major         => $release{MAJOR},
    minor         => $release{MINOR},
    patch         => $release{PATCH},
    version       => $version,
    full_version  => $version,
    release_date  => $release{RELEASE_DATE},
    shlib_version => $release{SHLIB_VERSION},
    prerelease    => '',
    build_metadata => '',

    # As in its linux-armv4 target: 32-bit limbs with 64-bit products.
    processor => '',
    b32       => 1,
    bn_ll     => 1,
    rc4_int   => 'unsigned char',

    openssl_sys_defines     => [],
    openssl_api_defines     => ["OPENSSL_CONFIGURED_API=$api"],
    openssl_feature_defines => [
        map { "OPENSSL_NO_$_" }
          qw(DGRAM DSO EC_NISTP_64_GCC_128 ENGINE ERR FILENAMES POSIX_IO SM2 SOCK STDIO TRACE)
    ],
);
our (%target, %disabled, %withargs, %unified_info);
1;
