#include "system/base/error_names.h"

#include <algorithm>
#include <cstring>

namespace corescope {
namespace {

struct KernelError {
  int number;
  const char *name, *meaning;
};

// The kernel keeps these to itself, so the C library has no names for them. A probe on a system
// call's exit sees them, because the kernel restarts the call or makes them EINTR only afterwards.
constexpr KernelError kernel_errors[] = {
    {512, "ERESTARTSYS", "To be restarted if SA_RESTART is set"},
    {513, "ERESTARTNOINTR", "To be restarted"},
    {514, "ERESTARTNOHAND", "To be restarted if no handler runs"},
    {515, "ENOIOCTLCMD", "No such ioctl command"},
    {516, "ERESTART_RESTARTBLOCK", "To be resumed by restart_syscall"},
    {517, "EPROBE_DEFER", "Driver asks to be probed again"},
    {518, "EOPENSTALE", "Open found a stale dentry"},
    {519, "ENOPARAM", "Parameter not supported"},
    {521, "EBADHANDLE", "Illegal NFS file handle"},
    {522, "ENOTSYNC", "Update synchronization mismatch"},
    {523, "EBADCOOKIE", "Cookie is stale"},
    {524, "ENOTSUPP", "Operation is not supported"},
    {525, "ETOOSMALL", "Buffer or request is too small"},
    {526, "ESERVERFAULT", "Untranslatable error of the server"},
    {527, "EBADTYPE", "Type not supported by the server"},
    {528, "EJUKEBOX", "Request will not complete in time"},
    {529, "EIOCBQUEUED", "Queued, and will complete later"},
    {530, "ERECALLCONFLICT", "Conflict with a recalled state"},
    {531, "ENOGRACE", "NFS lock reclaim refused"}};

std::string_view error_text(int number, const char* usual, const char* KernelError::* text) {
  if (usual != nullptr) return usual;
  const auto* own = std::ranges::find(kernel_errors, number, &KernelError::number);
  return own != std::end(kernel_errors) ? own->*text : "Unknown error";
}

}  // namespace

std::string_view error_name(int number) {
  return error_text(number, strerrorname_np(number), &KernelError::name);
}

std::string_view error_meaning(int number) {
  return error_text(number, strerrordesc_np(number), &KernelError::meaning);
}

}  // namespace corescope
