// The calls of MPI-IO.
#include "mpi_call.h"

#define FILE_HANDLE (MPI_File, file)
#define OFFSET (MPI_Offset, offset)
#define JOINS (note_joint(t, HANDLE(file)))

// ACCESS has all the ways to read, or all the ways to write.
#define ACCESS(verb, data)                                                                                                       \
    PLAIN_CALL(COUNTED(File_##verb), (FILE_HANDLE, UNPACK data, STATUS))                                                         \
    PLAIN_CALL(COUNTED(File_##verb##_at), (FILE_HANDLE, OFFSET, UNPACK data, STATUS))                                            \
    PLAIN_CALL(COUNTED(File_##verb##_shared), (FILE_HANDLE, UNPACK data, STATUS))                                                \
    STARTING_CALL(COUNTED(File_i##verb), (FILE_HANDLE, UNPACK data, REQUEST))                                                    \
    STARTING_CALL(COUNTED(File_i##verb##_at), (FILE_HANDLE, OFFSET, UNPACK data, REQUEST))                                       \
    STARTING_CALL(COUNTED(File_i##verb##_shared), (FILE_HANDLE, UNPACK data, REQUEST))                                           \
    STARTING_CALL(COUNTED(File_i##verb##_all), (FILE_HANDLE, UNPACK data, REQUEST))                                              \
    STARTING_CALL(COUNTED(File_i##verb##_at_all), (FILE_HANDLE, OFFSET, UNPACK data, REQUEST))                                   \
    CALL(COUNTED(File_##verb##_all), (FILE_HANDLE, UNPACK data, STATUS), JOINS, ())                                              \
    CALL(COUNTED(File_##verb##_at_all), (FILE_HANDLE, OFFSET, UNPACK data, STATUS), JOINS, ())                                   \
    CALL(COUNTED(File_##verb##_ordered), (FILE_HANDLE, UNPACK data, STATUS), JOINS, ())                                          \
    CALL(COUNTED(File_##verb##_all_begin), (FILE_HANDLE, UNPACK data), JOINS, ())                                                \
    CALL(COUNTED(File_##verb##_at_all_begin), (FILE_HANDLE, OFFSET, UNPACK data), JOINS, ())                                     \
    CALL(COUNTED(File_##verb##_ordered_begin), (FILE_HANDLE, UNPACK data), JOINS, ())

ACCESS(read, (INTO))
ACCESS(write, (FROM))

#ifndef LARGE_COUNTS
#define SPLIT_ENDS(verb, buffer_type)                                                                                            \
    PLAIN_CALL(File_##verb##_all_end, (FILE_HANDLE, (buffer_type, buffer), STATUS))                                              \
    PLAIN_CALL(File_##verb##_at_all_end, (FILE_HANDLE, (buffer_type, buffer), STATUS))                                           \
    PLAIN_CALL(File_##verb##_ordered_end, (FILE_HANDLE, (buffer_type, buffer), STATUS))

SPLIT_ENDS(read, void *)
SPLIT_ENDS(write, const void *)

CALL(File_open, (COMM, (const char *, name), (int, mode), INFO, (MPI_File *, made)), (note_joint(t, HANDLE(comm))),
     (note_derived(t, HANDLE(*made), comm, ORIGIN_ALIAS)))
CALL(File_close, ((MPI_File *, file)), (note_joint(t, file == NULL ? 0 : HANDLE(*file))), ())
CALL(File_set_view, (FILE_HANDLE, OFFSET, (MPI_Datatype, unit), (MPI_Datatype, layout), (const char *, encoding), INFO), JOINS, ())
CALL(File_set_size, (FILE_HANDLE, OFFSET), JOINS, ())
CALL(File_preallocate, (FILE_HANDLE, OFFSET), JOINS, ())
CALL(File_sync, (FILE_HANDLE), JOINS, ())
PLAIN_CALL(File_delete, ((const char *, name), INFO))
PLAIN_CALL(File_seek_shared, (FILE_HANDLE, OFFSET, (int, whence)))
PLAIN_CALL(File_set_atomicity, (FILE_HANDLE, (int, flag)))
PLAIN_CALL(File_set_info, (FILE_HANDLE, INFO))
#endif
