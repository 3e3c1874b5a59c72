// A file that only its owner can read, written in a folder that others may write too.
//
// It is made under a fresh name and then renamed, which replaces whatever has the final name and
// follows nothing. So a link that someone has planted there cannot lead the writing elsewhere, and
// a reader who holds the old file open sees none of the new one.
#pragma once

#include <string>
#include <string_view>

#include "system/base/owned.h"

namespace corescope {

// Everything here throws Error.
class PrivateFile {
 public:
  explicit PrivateFile(std::string path);
  PrivateFile(const PrivateFile&) = delete;
  PrivateFile& operator=(const PrivateFile&) = delete;
  ~PrivateFile();  // removes a file that was never published

  void append(std::string_view bytes);
  // Gives the file its name. It can still be appended to.
  void publish();
  uint64_t size() const { return size_; }
  uint64_t free_bytes() const;  // of its file system

 private:
  [[noreturn]] void fail() const;

  std::string path_;
  std::string draft_path_;  // empty once it is published
  Descriptor file_;
  uint64_t size_ = 0;
};

}  // namespace corescope
