! A ring of ranks with one planted fault, which the first argument chooses.
module solver
  use mpi
  implicit none
  character(len=16) :: fault = 'none'
contains
  subroutine fill(field, rank)
    real(8), intent(out) :: field(:, :)
    integer, intent(in) :: rank
    real(8) :: scale
    integer :: i
    scale = merge(-0.5d0, 0.5d0, fault == 'value' .and. rank == 2) ! scale
    do i = 1, size(field, 1)
      field(i, :) = scale * (i - 1) ! cell
    end do
  end subroutine

  subroutine exchange(rank, total)
    integer, intent(in) :: rank
    real(8), intent(out) :: total
    real(8) :: mine
    integer :: ierr
    mine = rank ! mine
    if (fault == 'deadlock' .and. rank == 1) then
      call MPI_Recv(total, 1, MPI_DOUBLE_PRECISION, 0, 99, MPI_COMM_WORLD, MPI_STATUS_IGNORE, ierr) ! stuck
    end if
    call MPI_Allreduce(mine, total, 1, MPI_DOUBLE_PRECISION, MPI_SUM, MPI_COMM_WORLD, ierr) ! reduce
  end subroutine

  subroutine fail()
    real(8), pointer :: cell
    integer :: ierr
    nullify(cell)
    if (fault == 'crash') then
      cell = 1 ! crash
    end if
    if (fault == 'abort') then
      call MPI_Abort(MPI_COMM_WORLD, 3, ierr) ! abort
    end if
    if (fault == 'assert') then
      error stop 4 ! assert
    end if
  end subroutine
end module

program faults
  use solver
  implicit none
  real(8), allocatable :: field(:, :)
  real(8) :: last, total
  integer :: rank, ranks, ierr
  call MPI_Init(ierr) ! init
  call MPI_Comm_rank(MPI_COMM_WORLD, rank, ierr) ! rank
  call MPI_Comm_size(MPI_COMM_WORLD, ranks, ierr)
  call get_command_argument(1, fault)
  print '(a, i0, a, i0, a)', 'rank ', rank, ' of ', ranks, ' is ready'
  allocate(field(200, 2))
  call fill(field, rank) ! fill
  last = field(200, 1) ! last
  if (rank == 1) call fail() ! filled
  call exchange(rank, total) ! exchange
  call MPI_Finalize(ierr)
end program
