// The small sums that charts and controls share.

export const sum = (numbers) => numbers.reduce((total, number) => total + number, 0);

export const clamp = (number, low = 0, high = 1) => Math.min(Math.max(number, low), high);

/** The greatest power of ten that is no greater than the number. */
export const powerOfTen = (number) => 10 ** Math.floor(Math.log10(number));
