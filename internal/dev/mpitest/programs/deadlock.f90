! The last rank waits for a message that rank 0 never sends, while the others wait for it in a reduction.
module solver
  use mpi_f08
  implicit none
contains
  subroutine exchange(rank, ranks)
    integer, intent(in) :: rank, ranks
    integer :: halo
    halo = rank
    if (rank == 0) call MPI_Send(halo, 1, MPI_INTEGER, ranks - 1, 8, MPI_COMM_WORLD) ! send
    print '(a)', 'ready'
    flush(6)
    if (rank == ranks - 1) call MPI_Recv(halo, 1, MPI_INTEGER, 0, 7, MPI_COMM_WORLD, MPI_STATUS_IGNORE) ! receive
  end subroutine

  subroutine reduce(part, total)
    real, intent(in) :: part
    real, intent(out) :: total
    call MPI_Allreduce(part, total, 1, MPI_REAL, MPI_SUM, MPI_COMM_WORLD) ! reduce
  end subroutine
end module

program deadlock
  use solver
  implicit none
  integer :: rank, ranks
  real :: total
  call MPI_Init()
  call MPI_Comm_rank(MPI_COMM_WORLD, rank)
  call MPI_Comm_size(MPI_COMM_WORLD, ranks)
  call exchange(rank, ranks) ! call of exchange
  call reduce(real(rank), total) ! call of reduce
  print *, total
  call MPI_Finalize()
end program
