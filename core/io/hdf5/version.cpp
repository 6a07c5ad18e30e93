#include "fibra/io/hdf5/version.hpp"

#include <H5public.h>

#include "fibra/base/formatted.hpp"
#include "fibra/io/hdf5/lock.hpp"

namespace fibra::io {

std::string hdf5Version() {
  unsigned major = 0;
  unsigned minor = 0;
  unsigned release = 0;
  underHdf5Lock([&] { H5get_libversion(&major, &minor, &release); });
  return formatted("{}.{}.{}", major, minor, release);
}

}  // namespace fibra::io
