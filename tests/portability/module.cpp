#ifdef _WIN32
#define FIBRA_EXPORTED __declspec(dllexport)
#else
#define FIBRA_EXPORTED
#endif

extern "C" FIBRA_EXPORTED int fibraTwice(int number) { return 2 * number; }
