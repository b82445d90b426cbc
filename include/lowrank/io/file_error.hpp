#pragma once

#include <algorithm>
#include <filesystem>
#include <stdexcept>
#include <string>

namespace lowrank {

/// A file that cannot be read or written. The message is one line: "file: place: cause".
class FileError : public std::runtime_error {
public:
    FileError(const std::filesystem::path& file, const std::string& cause)
        : std::runtime_error(one_line(file.string() + ": " + cause)) {}

    FileError(const std::filesystem::path& file, const std::string& place, const std::string& cause)
        : FileError(file, place + ": " + cause) {}

private:
    // Messages quote the file's content, which may hold line ends and terminal escapes.
    static std::string one_line(std::string text) {
        std::replace_if(
            text.begin(), text.end(), [](unsigned char c) { return c < ' ' || c == '\x7f'; }, ' ');
        return text;
    }
};

}  // namespace lowrank
