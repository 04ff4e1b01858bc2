// What people may not write. docs/safety.md has this pattern, and others.

export const RULES = [
  {
    id: "phone",
    pattern:
      "\\+[1-9](?:[-‐–—−ー .()]{0,2}[0-9]){9}|(?:^|tel|[^0-9a-z#-])(?:0(?:[5-9]0|[1-9])(?:[-‐–—−ー .()]{0,3}[0-9]){5}[-‐–—−ー .]?[0-9]{3}|(?:1[-. ])?[2-9][0-9]{2}[-‐–—−ー .)]{1,3}[2-9][0-9]{2}[-‐–—−ー .]{1,3}[0-9]{4})(?:$|[^0-9])",
    notice: "For your safety, phone numbers cannot be sent here.",
    // Not INQUIRY: the shop may need a number for a delivery.
    kinds: ["ARRANGED", "DIRECT", "GROUP"],
  },
];
