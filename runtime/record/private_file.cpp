#include "runtime/record/private_file.h"

#include <fcntl.h>
#include <fmt/core.h>
#include <sys/stat.h>
#include <sys/statvfs.h>

#include <cstdio>
#include <cstdlib>
#include <cstring>

#include "system/base/diagnostics.h"

namespace corescope {

PrivateFile::PrivateFile(std::string path)
    : path_(std::move(path)), draft_path_(path_ + ".XXXXXX") {
  // A rename would put the recording in the place of /dev/null, or of a link that is in use.
  if (struct stat status{}; lstat(path_.c_str(), &status) == 0 && !S_ISREG(status.st_mode)) {
    throw Error(fmt::format("cannot record to {}: it is {}", path_,
                            S_ISLNK(status.st_mode) ? "a symbolic link" : "not a regular file"));
  }
  file_ = Descriptor(mkostemp(draft_path_.data(), O_CLOEXEC));
  if (!file_) fail();
}

PrivateFile::~PrivateFile() {
  if (!draft_path_.empty()) unlink(draft_path_.c_str());
}

void PrivateFile::fail() const {
  throw Error(fmt::format("cannot record to {}: {}", path_, strerror(errno)));
}

void PrivateFile::append(std::string_view bytes) {
  size_ += bytes.size();
  while (!bytes.empty()) {
    const ssize_t written = write(file_.get(), bytes.data(), bytes.size());
    if (written < 0 && errno != EINTR) fail();
    if (written > 0) bytes.remove_prefix(written);
  }
}

void PrivateFile::publish() {
  if (rename(draft_path_.c_str(), path_.c_str()) != 0) fail();
  draft_path_.clear();
}

uint64_t PrivateFile::free_bytes() const {
  struct statvfs status{};
  if (fstatvfs(file_.get(), &status) != 0) fail();
  return uint64_t{status.f_bavail} * status.f_frsize;
}

}  // namespace corescope
