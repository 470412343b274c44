#pragma once

#include "core/profile/pipeline.h"

/// The command line that repeats a run. It is for others to read, so files go by their names alone.
/// Each list of flags starts with a space, and leaves out what is at its default.
namespace ga {

/// Quoted, if a shell would take it for anything but one word.
std::string shellWord(std::string_view text);
/// The last part of a path, or the whole of a Hugging Face id.
std::string withoutFolders(const std::string& name);

/// Models or files, each with as many of its folders as it takes to tell them apart.
std::string operandWords(const std::vector<std::string>& names);

/// --revision, --base and --tokenizer.
std::string modelFlags(const ModelReference& model);
std::string inputFlags(const InputRequest& input);
/// The command that makes this profile again.
std::string commandOf(const Profile& profile);

} // namespace ga
