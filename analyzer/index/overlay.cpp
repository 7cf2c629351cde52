#include "index/overlay.hpp"

namespace twolane::analyzer {

const Overlay::Cached& Overlay::load(const std::string& directory) {
  Cached& cached = cache_[directory];
  if (const Id stamp = stamp_of(index_path(directory)); stamp != cached.stamp) {
    cached = {stamp, load_index(directory).index, nullptr};
    if (cached.index && cached.index->directory == directory)
      cached.linked = std::make_unique<LinkedIndex>(cached.index);
  }
  return cached;
}

Overlay::Result Overlay::analyse(const std::shared_ptr<const Unit>& unit, const std::string& directory,
                                 const Options& options) {
  Result result;
  if (!directory.empty()) {
    const std::scoped_lock lock(mutex_);
    if (const Cached& cached = load(directory); cached.linked && cached.linked->entry_for(unit->file)) {
      result.index = cached.index;
      result.analysis.findings = cached.linked->findings_in(unit, options);
      return result;
    }
  }
  Workspace::Extent alone;
  alone.is_partial = true;
  result.analysis = analyzer::analyse(Workspace({{unit, ""}}, alone), options);
  return result;
}

}  // namespace twolane::analyzer
