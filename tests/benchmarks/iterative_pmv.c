/* The baseline: PMV by the method of ISO 7730 Annex D, in single precision.
 *
 * The clothing temperature is found by fixed-point iteration, averaging each guess with the last,
 * until they are within 0.015 K. Temperatures are in hundreds of kelvin, as in the standard. */
#include <math.h>

static inline float solve(float ta, float tr, float vr, float rh, float met, float clo, int tuned)
{
#define FOURTH_POWER(x) (tuned ? ((x) * (x)) * ((x) * (x)) : powf(x, 4.0f))
#define FOURTH_ROOT(x) (tuned ? sqrtf(sqrtf(x)) : powf(x, 0.25f))
    const float vapour = rh * 10.0f * expf(16.6536f - 4030.183f / (ta + 235.0f));
    const float insulation = 0.155f * clo, metabolism = 58.15f * met;
    const float area = insulation <= 0.078f ? 1.0f + 1.29f * insulation : 1.05f + 0.645f * insulation;
    const float forced = 12.1f * sqrtf(vr), air = ta + 273.0f, walls = (tr + 273.0f) / 100.0f;
    const float resistance = insulation * area, walls_fourth = FOURTH_POWER(walls);
    const float radiative = 3.96f * resistance, convective = 100.0f * resistance;
    const float ambient = resistance * air;
    const float source = 308.7f - 0.028f * metabolism + radiative * walls_fourth;

    float next = (air + (35.5f - ta) / (3.5f * (6.45f * insulation + 0.1f))) / 100.0f;
    float guess = next, convection = forced;
    for (int round = 0;; round++) {
        if (round == 150) return NAN;
        guess = 0.5f * (guess + next);
        const float natural = 2.38f * FOURTH_ROOT(fabsf(100.0f * guess - air));
        convection = forced > natural ? forced : natural;
        next = (source + ambient * convection - radiative * FOURTH_POWER(guess))
             / (100.0f + convective * convection);
        if (fabsf(next - guess) <= 0.00015f) break;
    }

    const float losses = 3.05e-3f * (5733.0f - 6.99f * metabolism - vapour)
                       + (metabolism > 58.15f ? 0.42f * (metabolism - 58.15f) : 0.0f)
                       + 1.7e-5f * metabolism * (5867.0f - vapour)
                       + 0.0014f * metabolism * (34.0f - ta)
                       + 3.96f * area * (FOURTH_POWER(next) - walls_fourth)
                       + area * convection * (100.0f * next - air);
    return (0.303f * expf(-0.036f * metabolism) + 0.028f) * (metabolism - losses);
}

/* With powers as the standard writes them. */
__attribute__((flatten)) float listing_pmv(float ta, float tr, float vr, float rh, float met, float clo)
{
    return solve(ta, tr, vr, rh, met, clo, 0);
}

/* With products and square roots in their place. */
__attribute__((flatten)) float tuned_pmv(float ta, float tr, float vr, float rh, float met, float clo)
{
    return solve(ta, tr, vr, rh, met, clo, 1);
}
