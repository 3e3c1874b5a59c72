#include "system/binaries/file_view.h"

#include <linux/magic.h>
#include <sys/stat.h>
#include <sys/vfs.h>

#include <filesystem>

#include "system/base/files.h"
#include "system/base/text.h"
#include "system/binaries/elf_file.h"

namespace corescope {
namespace {

bool is_on_overlay(const std::string& path) {
  struct statfs system{};
  return statfs(path.c_str(), &system) == 0 && system.f_type == OVERLAYFS_SUPER_MAGIC;
}

}  // namespace

FileView::FileView(std::string root, std::string folder)
    : root_(std::move(root)), folder_(std::move(folder)) {
  if (!root_.empty()) real_root_ = link_target(path_through(find_in_root(root_, "/")));
  if (real_root_ == "/") real_root_.clear();
}

std::string FileView::complete(const std::string& name) const {
  return name.starts_with('/') || folder_.empty() ? name : folder_ + '/' + name;
}

std::string FileView::without_root(const std::string& path) const {
  return path.starts_with(real_root_ + '/') ? path.substr(real_root_.size()) : path;
}

std::optional<Binary> FileView::find(const std::string& name) const {
  const std::string whole = complete(name);
  const Descriptor file = find_in_root(root_, whole);
  // A file that we may not look at counts as found, so that opening it gives the reason.
  if (!file && (errno != EACCES || !root_.empty())) return std::nullopt;
  if (root_.empty() || is_same_inode(path_through(file), whole)) return Binary{whole, whole};
  // This path has no symbolic link left in it that could lead out of the root.
  return Binary{whole, root_ + without_root(link_target(path_through(file)))};
}

std::vector<Binary> FileView::glob(const std::string& pattern) const {
  std::vector<std::string> names{complete(pattern)};
  if (has_wildcard(pattern)) {
    const std::vector<std::string> parts = split(names.front(), '/');
    names = {""};
    for (const std::string& part : parts) {
      const char* slash = &part == &parts.back() ? "" : "/";
      for (const std::string& folder : std::exchange(names, {})) {
        if (!has_wildcard(part)) {
          names.push_back(folder + part + slash);
          continue;
        }
        const Descriptor place = find_in_root(root_, folder + '.');
        for (const std::string& entry : list_folder(path_through(place))) {
          const bool is_hidden = entry.starts_with('.') && !part.starts_with('.');
          if (!is_hidden && glob_match(part, entry)) names.push_back(folder + entry + slash);
        }
      }
    }
  }
  std::vector<Binary> found;
  for (const std::string& name : names) {
    if (std::optional<Binary> file = FileView(root_).find(name)) found.push_back(std::move(*file));
  }
  return found;
}

std::string FileView::read(const std::string& name) const {
  constexpr off_t largest = 64 << 20;
  const Descriptor file = open_regular_file(path_through(find_in_root(root_, complete(name))));
  if (!file || lseek(file.get(), 0, SEEK_END) > largest) return "";
  lseek(file.get(), 0, SEEK_SET);
  return read_all(file.get()).value_or("");
}

std::string FileView::real_name(const std::string& name) const {
  if (const Descriptor file = find_in_root(root_, complete(name))) {
    return without_root(link_target(path_through(file)));
  }
  const std::string folder = parent_path(name);
  if (folder == name) return name;
  return std::filesystem::path(real_name(folder)) / file_name_of(name);
}

bool is_same_inode(const std::string& one, const std::string& other) {
  struct stat left{}, right{};
  if (stat(one.c_str(), &left) != 0 || stat(other.c_str(), &right) != 0) return false;
  if (left.st_dev == right.st_dev && left.st_ino == right.st_ino) return true;
  // An overlay shows the file of a layer with a device of its own, and may use the upper half of
  // the inode number.
  return static_cast<uint32_t>(left.st_ino) == static_cast<uint32_t>(right.st_ino) &&
         left.st_ctim.tv_sec == right.st_ctim.tv_sec &&
         left.st_ctim.tv_nsec == right.st_ctim.tv_nsec &&
         (is_on_overlay(one) || is_on_overlay(other));
}

std::string link_target(const std::string& link) {
  std::error_code ignored;
  return std::filesystem::read_symlink(link, ignored);
}

std::string parent_path(const std::string& path) {
  const size_t slash = path.rfind('/');
  return slash == std::string::npos ? "." : path.substr(0, std::max<size_t>(slash, 1));
}

std::string file_name_of(const std::string& path) { return path.substr(path.rfind('/') + 1); }

}  // namespace corescope
