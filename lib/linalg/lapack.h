/* Dense factorizations in double precision, on square matrices stored by rows. */
#pragma once

#include <tkgcn/status.h>

/* The `count` largest eigenvalues of a symmetric matrix, in descending order, and their vectors as rows.
 * Overwrites the matrix. */
tkgcn_status tk_leading_eigenvectors(double *matrix, size_t size, size_t count, double *values,
                                     double *vectors, double *room);

/* The doubles that it needs as `room`. It allocates nothing. */
size_t tk_eigenvector_room(size_t size);

/* Replaces each of the `count` rows of `sides` by its solution. The matrix is symmetric; its upper
 * triangle is read and overwritten.
 * Returns TKGCN_ERROR_DIVERGED if it is not positive definite. */
tkgcn_status tk_solve_positive(double *matrix, size_t size, double *sides, size_t count);

/* The eigenvalues of any matrix, and its left and right eigenvectors as rows; `left` may be NULL. Conjugate
 * eigenvalues are neighbours, the one above the real axis first, and their two rows hold the real and the
 * imaginary part of that one's vector. */
tkgcn_status tk_general_eigenvectors(const double *matrix, size_t size, double *real, double *imaginary,
                                     double *left, double *right);
