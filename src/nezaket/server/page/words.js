// Everything that the page says, as [Turkish, English].
const WORDS = {
  tagline: ["Türkçe metinde saldırgan dili bulur", "Finds offensive language in Turkish text"],
  otherLanguage: ["English", "Türkçe"],
  apiKey: ["API anahtarı", "API key"],
  use: ["Kullan", "Use"],
  tryText: ["Bir metin deneyin", "Try a text"],
  reviewFile: ["Bir dosyayı inceleyin", "Review a file"],
  dropHere: [
    "Dosyayı buraya bırakın ya da seçin (Excel, CSV, JSON, Parquet, metin)",
    "Drop a file here or choose one (Excel, CSV, JSON, Parquet, text)",
  ],
  whichColumn: ["Metinler hangi sütunda?", "Which column holds the texts?"],
  noHeader: ["İlk satır başlık değil", "The first row is not a header"],
  whichSheet: ["Sayfanın adı", "Name of the sheet"],
  progress: ["İlerleme", "Progress"],
  summary: ["{}: {} satır, {} saldırgan, {} düzeltme", "{}: {} rows, {} offensive, {} corrected"],
  plainSummary: ["{}: {} satır, {} düzeltme", "{}: {} rows, {} corrected"],
  histogram: ["Puanların dağılımı", "How the scores are spread"],
  threshold: ["Eşik: {}", "Threshold: {}"],
  show: ["Gösterilen satırlar", "Rows to show"],
  all: ["Tüm satırlar", "All rows"],
  OFF: ["Saldırgan", "Offensive"],
  NOT: ["Zararsız", "Harmless"],
  unsure: ["Eşiğe yakın", "Near the threshold"],
  corrected: ["Düzeltilenler", "Corrected"],
  tooLong: ["Çok uzun", "Too long"],
  anyCategory: ["Her tür", "Any category"],
  profanity: ["küfür", "profanity"],
  individual: ["kişiye", "individual"],
  group: ["gruba", "group"],
  other: ["diğer", "other"],
  search: ["Ara", "Search"],
  saveResults: ["Sonuçları indir", "Download results"],
  saveCorrections: ["Düzeltmeleri indir", "Download corrections"],
  keys: [
    "↑ ↓ satırlar arasında gezer; X etiketi değiştirir.",
    "↑ ↓ move between rows; X changes the label.",
  ],
  previous: ["Önceki", "Previous"],
  next: ["Sonraki", "Next"],
  unsaved: [
    "İndirmediğiniz düzeltmeler kaybolacak. Devam edilsin mi?",
    "Corrections that you have not downloaded will be lost. Go on?",
  ],
  failed: ["İşlem yapılamadı: {}", "That did not work: {}"],
  tooLarge: ["dosya {} MB sınırını aşıyor", "the file is over the limit of {} MB"],
};

let language = localStorage.language ?? (navigator.language.startsWith("tr") ? "tr" : "en");

export function say(key, ...values) {
  const sentence = WORDS[key]?.[language === "tr" ? 0 : 1] ?? key;
  return sentence.replaceAll("{}", () => values.shift().toLocaleString(language));
}

export function switchLanguage() {
  language = localStorage.language = language === "tr" ? "en" : "tr";
}

export function translatePage() {
  document.documentElement.lang = language;
  for (const element of document.querySelectorAll("[data-word]")) {
    element.textContent = say(element.dataset.word);
  }
  for (const element of document.querySelectorAll("[data-label]")) {
    element.ariaLabel = element.placeholder = say(element.dataset.label);
  }
}
