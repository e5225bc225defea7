// The Bessel functions J and Y of whole order. It is built only for double: near their zeros, the
// float forms need its digits.
#include "real.h"

#define ASYMPTOTIC_FROM 8
// Below here, the first term of the power series is the whole of it.
#define TINY 0x1p-27

typedef struct {
    double j;
    double y;
} cylinder;

// Hankel's form, for order 0 or 1 and large x.
__attribute__((always_inline)) static inline cylinder far_cylinder(int order, double x) {
    const double inverse = 1 / x;
    const double u = 2 * ASYMPTOTIC_FROM * ASYMPTOTIC_FROM * inverse * inverse - 1;
    // His P, and his Q times x, each over the root of pi
    const double p =
        order == 0 ? HORNER(u, 1.9498494295527484e-13, -7.321818586419916e-13,
                            2.638225783165519e-12, -1.3895621895341942e-11, 8.748301233990476e-11,
                            -6.839294027498585e-10, 7.223743056584216e-09, -1.1581371240879124e-07,
                            3.462666222410801e-06, -0.00030261285445601344, 0.5638833842007489)
                   : HORNER(u, -2.1321463516065273e-13, 7.875929689284748e-13,
                            -2.8498270958093262e-12, 1.5195833883222043e-11, -9.669664603384529e-11,
                            7.675395877960162e-10, -8.298378159109022e-09, 1.3843386653016962e-07,
                            -4.4907768381912e-06, 0.0005070963857324188, 0.5647013183258544);
    const double q =
        inverse *
        (order == 0
             ? HORNER(u, -1.4480184352694972e-12, 4.917123413364993e-12, -1.5654974702508494e-11,
                      7.577350613301587e-11, -4.2777614805519137e-10, 2.903947326034948e-09,
                      -2.5585755572522873e-08, 3.2074010083317913e-07, -6.6670907515607884e-06,
                      0.0003084153235789209, -0.0702082657737651)
             : HORNER(u, 1.544592045071256e-12, -5.270748621625319e-12, 1.6918248394372046e-11,
                      -8.243549487969324e-11, 4.695312851290511e-10, -3.228195598817213e-09,
                      2.89772810311614e-08, -3.7425893162773845e-07, 8.220024921415459e-06,
                      -0.00043426614767987077, 0.21112820061769821));
    double sine = 0;
    double cosine = 0;
    __rh_sincos(x, &sine, &cosine);
    // The sine and cosine of x - pi / 4, times the root of 2; then of a right angle less.
    const double across = order == 0 ? sine - cosine : -sine - cosine;
    const double along = order == 0 ? sine + cosine : sine - cosine;
    const double scale = __rh_rsqrt(x);
    if (x == INFINITE)
        return (cylinder){0, 0};
    return (cylinder){scale * (p * along - q * across), scale * (p * across + q * along)};
}

// For order 0 or 1, and x from 0 to 8.
__attribute__((always_inline)) static inline cylinder near_cylinder(int order, double x) {
    const double u = x * x * (2.0 / (ASYMPTOTIC_FROM * ASYMPTOTIC_FROM)) - 1;
    const double ln = __rh_log(x) * (2 / PI);
    if (order == 0) {
        // (J0 - 1) / x^2, and Y0 without its logarithm's term
        const double j =
            HORNER(u, -3.896055737406555e-13, 1.0950098527783123e-11, -2.5829994735171904e-10,
                   5.244504047210646e-09, -9.017417327412839e-08, 1.2924616729440267e-06,
                   -1.5153271744305655e-05, 0.0001419682401244447, -0.0010317406967164397,
                   0.005593892214461173, -0.021452268647182623, 0.05390162680792304,
                   -0.07915440204760081, 0.058889736951126356, -0.02981782297313082) *
                x * x +
            1;
        return (cylinder){
            j, ln * j + HORNER(u, 2.695125916363343e-11, -7.166065816912078e-10,
                               1.639077968725361e-08, -3.2184494671429825e-07,
                               5.321318961481097e-06, -7.279542382450413e-05, 0.0008061586058377937,
                               -0.007025741054886147, 0.046367047681430774, -0.2189574709623399,
                               0.6721770783431545, -1.0775477338215178, 0.14412632369302625,
                               1.6470964788745424, -0.8284358903604588, -0.38225065445942497)};
    }
    // J1 / x, and Y1 / x without the terms of its logarithm and its pole
    const double j =
        (x < TINY ? 0.5
                  : HORNER(u, -4.0184902714116726e-13, 1.1661877040554708e-11,
                           -2.942959258428521e-10, 6.431179257068683e-09, -1.1967082729817605e-07,
                           1.868452620151593e-06, -2.404574865267682e-05, 0.0002494945813471273,
                           -0.0020290394945736943, 0.012456814392268553, -0.054745818212846506,
                           0.1585837643272173, -0.25959486528593034, 0.15151665143806647,
                           0.08105866038589796, -0.05814382795599107)) *
        x;
    return (cylinder){
        j, (x == 0 ? 0 : ln * j) +
               HORNER(u, 8.57778301384898e-13, -2.4979977201180545e-11, 6.170308878032165e-10,
                      -1.315319944486886e-08, 2.3804922081871335e-07, -3.6009999526323386e-06,
                      4.4674330182281716e-05, -0.0004438173434892244, 0.003422490739899539,
                      -0.019628756833100346, 0.07854786922242851, -0.19639839859930502,
                      0.23507209206669735, 0.023367571720993706, -0.24337743079193114,
                      0.07075985882118005) *
                   x -
               (2 / PI) / x};
}

// Inlined, so that a caller pays only for the order and the kind that it uses.
__attribute__((always_inline)) static inline cylinder low_order(int order, double size) {
    return size >= ASYMPTOTIC_FROM ? far_cylinder(order, size) : near_cylinder(order, size);
}

// clang-format off
double __rh_j0(double x) { return low_order(0, size_of(x)).j; }
double __rh_j1(double x) { return low_order(1, size_of(x)).j * with_sign_of(1.0, x); }
double __rh_y0(double x) { return x < 0 ? NOT_A_NUMBER : low_order(0, size_of(x)).y; }
double __rh_y1(double x) { return x < 0 ? NOT_A_NUMBER : low_order(1, size_of(x)).y; }
// clang-format on

// The upward recurrence: stable for Y, and for J while the order is below x.
static double climb(int order, double x, double zeroth, double first) {
    const double step = 2 / x;
    for (int k = 1; k < order && __builtin_isfinite(first); k++) {
        const double next = k * step * first - zeroth;
        zeroth = first;
        first = next;
    }
    return order == 0 ? zeroth : first;
}

// J by Miller's downward recurrence, for an order of x or more.
static double descend(int order, double x) {
    double above = 0, here = 1, wanted = 0, norm = 0;
    for (int64_t k = (int64_t)(order + 6 * __builtin_sqrt(order) + 18); k > 0; k--) {
        if (k == order)
            wanted = here;
        if (k % 2 == 0)
            norm += 2 * here;
        const double below = 2 * (double)k / x * here - above;
        const double scale = size_of(below) > 0x1p500 ? 0x1p-500 : 1;
        above = here * scale, here = below * scale, wanted *= scale, norm *= scale;
    }
    return wanted / (norm + here);
}

static double first_kind(int order, double x) {
    if (order < 2 || !(x <= order))
        return climb(order, x, __rh_j0(x), __rh_j1(x));
    if (x >= TINY)
        return descend(order, x);
    double term = 1;
    for (int k = 1; k <= order && term != 0; k++)
        term *= x / 2 / k;
    return term;
}

// As on AMD and NVIDIA, a negative order is outside the domain.
__attribute__((noinline)) double __rh_jn(int order, double x) {
    if (order < 0)
        return NOT_A_NUMBER;
    const double value = first_kind(order, size_of(x));
    return order % 2 == 1 && __builtin_signbit(x) ? -value : value;
}

__attribute__((noinline)) double __rh_yn(int order, double x) {
    return order < 0 ? NOT_A_NUMBER : climb(order, x, __rh_y0(x), __rh_y1(x));
}

// clang-format off
float __rh_j0f(float x) { return (float)__rh_j0((double)x); }
float __rh_j1f(float x) { return (float)__rh_j1((double)x); }
float __rh_y0f(float x) { return (float)__rh_y0((double)x); }
float __rh_y1f(float x) { return (float)__rh_y1((double)x); }
float __rh_jnf(int order, float x) { return (float)__rh_jn(order, (double)x); }
float __rh_ynf(int order, float x) { return (float)__rh_yn(order, (double)x); }
// clang-format on
