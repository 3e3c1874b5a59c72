// The files as a process sees them. One in a container, or after chroot, means other files by the
// same paths than we do.
#pragma once

#include <optional>
#include <string>
#include <vector>

namespace corescope {

struct Binary {
  std::string name;  // its path as the traced process sees it
  std::string path;  // one that we can open
};

class FileView {
 public:
  // `root` is the process's root folder, such as "/proc/12/root", and `folder` its working folder
  // below that. Each is empty if it is the same as ours.
  explicit FileView(std::string root = "", std::string folder = "");

  const std::string& root() const { return root_; }
  // The same view after `cd folder`.
  FileView in_folder(const std::string& folder) const { return FileView(root_, complete(folder)); }

  std::optional<Binary> find(const std::string& name) const;
  // The files that a path with the shell's wildcards matches, in order.
  std::vector<Binary> glob(const std::string& pattern) const;
  // The text of a regular file, or "".
  std::string read(const std::string& name) const;

  // The path with its symbolic links resolved, as far as it exists.
  std::string real_name(const std::string& name) const;
  // The kernel writes a path in /proc with the root folder of a chroot in front. This removes that.
  std::string without_root(const std::string& path) const;

 private:
  std::string complete(const std::string& name) const;

  std::string root_, folder_;
  std::string real_root_;  // as the kernel writes it; empty for "/"
};

// Whether the kernel has one inode behind both paths, so that a probe on one is a probe on the
// other. That also holds for a file that two containers take from the same layer of an image.
bool is_same_inode(const std::string& one, const std::string& other);

// Where a symbolic link points, or "".
std::string link_target(const std::string& link);

// "/usr/bin" and "env" for "/usr/bin/env". The folder of "env" is ".".
std::string parent_path(const std::string& path);
std::string file_name_of(const std::string& path);

}  // namespace corescope
