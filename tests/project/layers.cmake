# A folder includes only itself and the folders before it here, and only linalg/ calls the BLAS.
cmake_minimum_required(VERSION 3.21)
set(layers core io linalg prox alm graph coding evaluation recovery embedding clustering
           classification)

file(GLOB_RECURSE headers RELATIVE ${HEADERS} ${HEADERS}/*.hpp)
list(FILTER headers INCLUDE REGEX "/")
if(NOT headers)
    message(FATAL_ERROR "no headers under ${HEADERS}")
endif()
foreach(header IN LISTS headers)
    string(REGEX MATCH "^[a-z]+" folder ${header})
    list(FIND layers ${folder} height)
    file(STRINGS ${HEADERS}/${header} includes REGEX "^#include <lowrank/")
    foreach(line IN LISTS includes)
        string(REGEX REPLACE "#include <lowrank/([a-z]+).*" "\\1" used "${line}")
        list(FIND layers ${used} used_height)
        # io/ needs cereal, which the rest must build without.
        if(used_height EQUAL -1 OR used_height GREATER height
           OR (used STREQUAL "io" AND NOT folder STREQUAL "io")
           OR (line MATCHES "linalg/blas" AND NOT folder STREQUAL "linalg"))
            message(SEND_ERROR "${header} may not have ${line}")
        endif()
    endforeach()
endforeach()
