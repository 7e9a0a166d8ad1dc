/* Solves an FCLIB problem under Coulomb's law by Siconos Numerics 4.4, from zero.
 *
 * `siconos PROBLEM METHOD TOLERANCE IMPULSES.csv` prints the seconds of the solve last. METHOD is nsgs, newton, admm
 * or admm-balanced. The first two need W, and forming it from a global problem is not timed. */

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <time.h>

#include <fclib.h>
#include <hdf5.h>

#include "CSparseMatrix_internal.h"
#include "FrictionContactProblem.h"
#include "Friction_cst.h"
#include "GlobalFrictionContactProblem.h"
#include "NonSmoothDrivers.h"
#include "NumericsMatrix.h"
#include "SolverOptions.h"
#include "SparseBlockMatrix.h"

/* Triplets have rows in i and columns in p. A mass matrix with nothing below its diagonal is mirrored. */
static NumericsMatrix *read_matrix(const struct fclib_matrix *stored, int is_mass) {
    int count = stored->nz >= 0 ? stored->nz : stored->p[stored->nz == -1 ? stored->n : stored->m], below = 0;
    int *rows = malloc(count * sizeof *rows), *columns = malloc(count * sizeof *columns);
    for (int k = 0, outer = 0; k < count; k++) {
        if (stored->nz >= 0) outer = stored->p[k];
        while (stored->nz < 0 && k >= stored->p[outer + 1]) outer++;
        rows[k] = stored->nz == -2 ? outer : stored->i[k];
        columns[k] = stored->nz == -2 ? stored->i[k] : outer;
        below += rows[k] > columns[k];
    }
    NumericsMatrix *matrix = NM_create(NM_SPARSE, stored->m, stored->n);
    NM_triplet_alloc(matrix, 2 * count);
    for (int k = 0; k < count; k++) {
        CSparseMatrix_entry(NM_triplet(matrix), rows[k], columns[k], stored->x[k]);
        if (is_mass && !below && rows[k] < columns[k])
            CSparseMatrix_entry(NM_triplet(matrix), columns[k], rows[k], stored->x[k]);
    }
    return matrix;
}

/* The 3 by 3 blocks that Siconos's own reader gives to NSGS. */
static NumericsMatrix *in_blocks(NumericsMatrix *matrix) {
    NumericsMatrix *blocks = NM_create(NM_SPARSE_BLOCK, matrix->size0, matrix->size1);
    SBM_from_csparse(3, NM_triplet(matrix), blocks->matrix1);
    NM_reset_versions(blocks);
    return blocks;
}

/* Siconos inverts M a column at a time, which is needlessly slow if M is diagonal. */
static FrictionContactProblem *reduce(GlobalFrictionContactProblem *global) {
    CSparseMatrix *mass = NM_triplet(global->M);
    if (mass->nz != mass->n) return globalFrictionContact_reformulation_FrictionContact(global);
    for (int k = 0; k < mass->nz; k++) mass->x[k] = 1 / mass->x[k];
    NumericsMatrix *left = NM_multiply(NM_transpose(global->H), global->M);
    NM_gemv(1, left, global->q, 1, global->b);
    NumericsMatrix *w = NM_multiply(left, global->H);
    return frictionContactProblem_new_with_data(3, global->numberOfContacts, w, global->b, global->mu);
}

/* `local` is null for a global problem. */
static SolverOptions *choose(const char *method, FrictionContactProblem *local) {
    SolverOptions *options;
    if (!strcmp(method, "newton")) {
        options = solver_options_create(SICONOS_FRICTION_3D_NSN_AC);
        options->iparam[SICONOS_IPARAM_MAX_ITER] = 1000;
        return options;
    }
    if (!strcmp(method, "nsgs")) {
        local->M = in_blocks(local->M);
        options = solver_options_create(SICONOS_FRICTION_3D_NSGS);
        /* By default it stops on the size of a step, often well past the tolerance. */
        options->iparam[SICONOS_FRICTION_3D_IPARAM_ERROR_EVALUATION] = SICONOS_FRICTION_3D_NSGS_ERROR_EVALUATION_FULL;
        options->iparam[SICONOS_FRICTION_3D_IPARAM_ERROR_EVALUATION_FREQUENCY] = 10;
    } else {
        options = solver_options_create(local ? SICONOS_FRICTION_3D_ADMM : SICONOS_GLOBAL_FRICTION_3D_ADMM);
        if (local && NM_norm_inf(NM_add(1, local->M, -1, NM_transpose(local->M))) > 1e-10 * NM_norm_inf(local->M))
            options->iparam[SICONOS_FRICTION_3D_ADMM_IPARAM_SYMMETRY] = SICONOS_FRICTION_3D_ADMM_FORCED_ASYMMETRY;
        if (!strcmp(method, "admm-balanced"))
            options->iparam[SICONOS_FRICTION_3D_ADMM_IPARAM_RHO_STRATEGY] =
                SICONOS_FRICTION_3D_ADMM_RHO_STRATEGY_SCALED_RESIDUAL_BALANCING;
    }
    options->iparam[SICONOS_IPARAM_MAX_ITER] = 100000000;
    return options;
}

static double now(void) {
    struct timespec time;
    clock_gettime(CLOCK_MONOTONIC, &time);
    return time.tv_sec + 1e-9 * time.tv_nsec;
}

int main(int count, char **words) {
    hid_t file = count == 5 ? H5Fopen(words[1], H5F_ACC_RDONLY, H5P_DEFAULT) : -1;
    if (file < 0) return fputs("error: usage: siconos PROBLEM METHOD TOLERANCE IMPULSES.csv\n", stderr), 2;
    int is_global = H5Lexists(file, "fclib_global", H5P_DEFAULT) > 0, contacts, freedoms = 0;
    H5Fclose(file);

    FrictionContactProblem *local = NULL;
    GlobalFrictionContactProblem *global = globalFrictionContactProblem_new();
    if (is_global) {
        struct fclib_global *stored = fclib_read_global(words[1]);
        contacts = stored->H->n / 3, freedoms = stored->M->n;
        global->dimension = 3, global->numberOfContacts = contacts;
        global->M = read_matrix(stored->M, 1), global->H = read_matrix(stored->H, 0);
        global->q = stored->f, global->b = stored->w, global->mu = stored->mu;
        if (strncmp(words[2], "admm", 4)) local = reduce(global);
    } else {
        struct fclib_local *stored = fclib_read_local(words[1]);
        contacts = stored->W->n / 3;
        local = frictionContactProblem_new_with_data(3, contacts, read_matrix(stored->W, 0), stored->q, stored->mu);
    }
    SolverOptions *options = choose(words[2], local);
    options->dparam[SICONOS_DPARAM_TOL] = atof(words[3]);

    double *impulses = calloc(3 * contacts, sizeof(double)), *velocities = calloc(3 * contacts, sizeof(double));
    double *motion = calloc(freedoms + 1, sizeof(double)), start = now();
    if (local)
        fc3d_driver(local, impulses, velocities, options);
    else
        gfc3d_driver(global, impulses, velocities, motion, options);
    printf("\n%.9f\n", now() - start);

    FILE *out = fopen(words[4], "w");
    if (!out) return perror(words[4]), 1;
    fputs("normal,tangent1,tangent2\n", out);
    for (double *row = impulses; row < impulses + 3 * contacts; row += 3)
        fprintf(out, "%.17g,%.17g,%.17g\n", row[0], row[1], row[2]);
    return fclose(out) != 0;
}
