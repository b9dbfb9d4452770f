#pragma once

#include "part.hpp"

#include <polylbm/mpi.hpp>

#include <string>

namespace polylbm::python {

struct mpi_ranks final : mpi_part {
  [[nodiscard]] std::string library_version() const override {
    char version[MPI_MAX_LIBRARY_VERSION_STRING] = "";
    int length = 0;
    MPI_Get_library_version(version, &length);
    return version;
  }

  [[nodiscard]] communicator connect(int fortran_handle, const communicator_options& options) const override {
    return {MPI_Comm_f2c(fortran_handle), options};
  }
};

}  // namespace polylbm::python
