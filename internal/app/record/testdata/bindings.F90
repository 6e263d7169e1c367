! Two ranks exchange one message each, through the binding that the macro BINDING names.
module halo
#if BINDING == 8
  use mpi_f08
#elif BINDING == 90
  use mpi
#endif
  implicit none
#if BINDING == 77
  include 'mpif.h'
#endif
contains
  subroutine swap(rank, value)
    integer, intent(in) :: rank
    integer, intent(inout) :: value
    integer :: other, error
#if BINDING == 8
    type(MPI_Request) :: request
#else
    integer :: request
#endif
    call MPI_Irecv(other, 1, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, request, error)
    call MPI_Send(value, 1, MPI_INTEGER, 1 - rank, 0, MPI_COMM_WORLD, error) ! send
    call MPI_Wait(request, MPI_STATUS_IGNORE, error)
    value = other
    call MPI_Allreduce(MPI_IN_PLACE, value, 1, MPI_INTEGER, MPI_SUM, MPI_COMM_WORLD, error)
  end subroutine
end module

program exchange
  use halo
  implicit none
  integer :: rank, value, error
  call MPI_Init(error)
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, error)
  value = 20 + 2 * rank
  call swap(rank, value)
  if (rank == 0) print '(i0)', value
  call MPI_Finalize(error)
end program
