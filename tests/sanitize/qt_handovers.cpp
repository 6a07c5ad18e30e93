// Tells ThreadSanitizer where Qt hands work from one thread to another, which it cannot see in
// Qt's library. The linker sends Fibra's calls here (--wrap).

#include <QCoreApplication>
#include <QEvent>
#include <QThreadPool>

// NOLINTBEGIN(bugprone-reserved-identifier): the names are the sanitizer's and the linker's.
extern "C" void __tsan_acquire(void* address);
extern "C" void __tsan_release(void* address);
// NOLINTEND(bugprone-reserved-identifier)

#define START "_ZN11QThreadPool5startEP9QRunnablei"
#define WAIT "_ZN11QThreadPool11waitForDoneE14QDeadlineTimer"
#define INVOKE                                                                                   \
  "_ZN11QMetaObject16invokeMethodImplEP7QObjectPN9QtPrivate15QSlotObjectBaseEN2Qt14ConnectionTy" \
  "peExPKPKvPKPKcPKPKNS2_18QMetaTypeInterfaceE"

using Invoke = bool(QObject*, QtPrivate::QSlotObjectBase*, Qt::ConnectionType, qsizetype,
                    const void* const*, const char* const*, const void* const*);

void qtStart(QThreadPool* pool, QRunnable* task, int priority) asm("__real_" START);
void start(QThreadPool* pool, QRunnable* task, int priority) asm("__wrap_" START);
bool qtWait(QThreadPool* pool, QDeadlineTimer deadline) asm("__real_" WAIT);
bool wait(QThreadPool* pool, QDeadlineTimer deadline) asm("__wrap_" WAIT);
Invoke qtInvoke asm("__real_" INVOKE);
Invoke invoke asm("__wrap_" INVOKE);

namespace {

class HandedOver : public QRunnable {
 public:
  HandedOver(QThreadPool* pool, QRunnable* task)
      : pool_(pool), task_(task), serial_(pool->maxThreadCount() == 1) {
    __tsan_release(this);
  }
  ~HandedOver() override {
    delete task_;
    __tsan_release(pool_);
  }
  void run() override {
    __tsan_acquire(this);
    if (serial_) __tsan_acquire(pool_);
    task_->run();
  }

 private:
  QThreadPool* pool_;
  QRunnable* task_;
  bool serial_;
};

/// The first argument is the receiver, and its second the event.
bool beforeEvent(void** arguments) {
  if (static_cast<QEvent*>(arguments[1])->type() == QEvent::MetaCall) __tsan_acquire(arguments[0]);
  return false;
}

[[maybe_unused]] const bool kListening =
    QInternal::registerCallback(QInternal::EventNotifyCallback, beforeEvent);

}  // namespace

void start(QThreadPool* pool, QRunnable* task, int priority) {
  qtStart(pool, new HandedOver(pool, task), priority);
}

bool wait(QThreadPool* pool, QDeadlineTimer deadline) {
  const bool done = qtWait(pool, deadline);
  __tsan_acquire(pool);
  return done;
}

bool invoke(QObject* receiver, QtPrivate::QSlotObjectBase* slot, Qt::ConnectionType type,
            qsizetype count, const void* const* values, const char* const* names,
            const void* const* types) {
  __tsan_release(receiver);
  return qtInvoke(receiver, slot, type, count, values, names, types);
}
